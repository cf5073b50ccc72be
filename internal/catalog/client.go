package catalog

var clientRules = []Rule{}
