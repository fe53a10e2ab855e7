"""What a tree's size says of its stem, volume and mass: the equations, and models of them that are ready for use."""
