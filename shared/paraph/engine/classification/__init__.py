"""From comparisons to a score and a decision."""
