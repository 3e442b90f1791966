"""Every method of the catalog, through each interface, on eight shapes of data, beside its peers."""
