"""Tables and layers in; GeoPackage, GeoTIFF and spreadsheets out."""
