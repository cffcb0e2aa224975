"""Example workflows, lesson sheets and their scripts."""
