"""Reading what people write, in any of a desk's languages, with no service and no model."""
