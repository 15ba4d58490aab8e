"""An invented mine whose true fields are known, for the sample study and for checking the maps."""
