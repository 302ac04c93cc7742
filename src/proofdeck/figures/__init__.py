"""Scripts and plot blocks to images. The only user of matplotlib."""
