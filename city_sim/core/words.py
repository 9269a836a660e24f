"""Small helpers for writing sentences."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def dollars(cents: float) -> str:
    """An amount in cents, to the nearest dollar."""
    return f"{'−' if cents <= -50 else ''}${abs(cents) / 100:,.0f}"


def money(usd: float) -> str:
    """Rounded for reading: $1.25m, $340k, $12."""
    sign, usd = "−" if usd < 0 else "", float(f"{abs(usd):.3g}")
    for size, suffix in ((1e9, "bn"), (1e6, "m"), (1e3, "k")):
        if usd >= size:
            return f"{sign}${usd / size:,g}{suffix}"
    return f"{sign}${usd:.0f}"
