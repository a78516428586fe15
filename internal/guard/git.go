package guard

var gitFamily = family{name: "git"}
