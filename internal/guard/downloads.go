package guard

var downloadsFamily = family{name: "downloads"}
