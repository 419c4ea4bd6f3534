"""Each alert's series with its expected band, drawn again by the code that judges it."""
