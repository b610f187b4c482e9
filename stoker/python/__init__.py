"""What `import stoker` offers. It needs no server and no database."""
