package guard

var cloudFamily = family{name: "cloud"}
