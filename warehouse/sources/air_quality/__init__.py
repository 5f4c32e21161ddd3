"""OpenAQ: pollutant readings and the stations that take them."""
