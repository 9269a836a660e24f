"""Tables, the ledger, random draws, the calendar and the kernel decorator."""
