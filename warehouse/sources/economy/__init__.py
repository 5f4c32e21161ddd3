"""World Bank GDP and the ECB's dollar rate."""
