"""Tables with one event a row, grouped into baskets and sessions."""
