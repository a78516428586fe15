package guard

var databasesFamily = family{name: "databases"}
