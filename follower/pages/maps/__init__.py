"""Page maps of PDFs: their files, and how they are typed and learned."""
