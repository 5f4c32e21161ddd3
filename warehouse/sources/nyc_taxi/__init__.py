"""NYC Taxi and Limousine Commission: trips, zones and the monthly report."""
