"""How a kind of query becomes a GET and a POST route."""
