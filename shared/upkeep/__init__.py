"""What the scheduled functions do. Each job is safe when it overlaps with itself or runs twice."""
