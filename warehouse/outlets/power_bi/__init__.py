"""Gold as files in a stable folder, and a Power BI project over them."""
