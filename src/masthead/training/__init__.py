"""Recipes, augmentation, losses, the loop and export."""
