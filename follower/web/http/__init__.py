"""The HTTP side of the viewer: its addresses, and who may reach them."""
