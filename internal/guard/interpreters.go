package guard

var interpretersFamily = family{name: "interpreters"}
