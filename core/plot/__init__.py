"""Plotting for every feature.

drawing        a vector picture, as a list of shapes and texts
charts         line charts, built as drawings
svg, raster    rendering a drawing as SVG, or as pixels and PNG
lettering      measuring, shortening and wrapping text
style          the shared palette
scales         colour maps from values to colours
"""
