package guard

var sqlFamily = family{name: "sql"}
