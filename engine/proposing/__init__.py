"""The first study that Stoker proposes, and the inputs that it leaves out."""
