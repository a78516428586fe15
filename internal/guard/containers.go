package guard

var containersFamily = family{name: "containers"}
