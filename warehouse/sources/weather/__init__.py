"""Open-Meteo: hourly weather at one place."""
