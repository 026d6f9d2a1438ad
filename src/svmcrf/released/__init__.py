"""Code that exists only to keep the files and projects of earlier releases working."""
