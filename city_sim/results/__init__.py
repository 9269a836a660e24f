"""Recording a run, storing it and reporting on it."""
