"""Result files in each benchmark's own format."""
