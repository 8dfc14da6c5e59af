"""From figures to the findings, their order, the status, the advice and the next steps."""
