package runner

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// attachModules has Surefire pass over the modules that are left out. It returns nil for a build of one module,
// and for one that minds if tests are missing.
//
// With -pl, Maven would need -am to find the other modules, and would then run their tests too.
func (maven) attachModules(r *run) (*moduleRun, error) {
	if !r.callsForTestsAlone("mvnw", "mvn") {
		return nil, nil
	}
	m := &moduleRun{r: r, tool: "maven", needs: map[string][]string{}}
	settings := r.check.Command + readText(filepath.Join(r.dir, ".mvn", "maven.config"))
	listed := regexp.MustCompile(`<(?:module|subproject)>\s*([^<]*?)(?:/?pom\.xml)?\s*</`)
	comment := regexp.MustCompile(`(?s)<!--.*?-->`)
	dirs := []string{r.dir}
	for i := 0; i < len(dirs); i++ {
		pom := comment.ReplaceAllString(readText(filepath.Join(dirs[i], "pom.xml")), "")
		resolved, _ := filepath.EvalSymlinks(dirs[i])
		if pom == "" || resolved != dirs[i] || !within(r.opts.Root, resolved) || mindsMissingTests(settings+pom) {
			return nil, nil
		}
		for _, match := range listed.FindAllStringSubmatch(pom, -1) {
			if dir := filepath.Join(dirs[i], match[1]); !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
		if !listed.MatchString(pom) || exists(filepath.Join(dirs[i], "src")) {
			m.needs[dirs[i]] = nil
		}
	}
	if len(m.needs) < 2 {
		return nil, nil
	}
	if !slices.ContainsFunc(dirs, r.leavesOut) {
		return m, nil
	}
	// Maven fills in the folder for each module. The last file serves a version that leaves it empty.
	for _, dir := range append(dirs, "") {
		patterns := ""
		if dir != "" && r.leavesOut(dir) {
			patterns = "**/*\n"
		}
		if _, err := r.write(path.Join("surefire", dir, "excludes.txt"), patterns); err != nil {
			return nil, err
		}
	}
	r.argv = append(r.argv, "-Dsurefire.excludesFile="+r.temp("surefire")+"${project.basedir}/excludes.txt")
	r.direct = true
	return m, nil
}

func mindsMissingTests(settings string) bool {
	hasCoverageFloor := strings.Contains(settings, "jacoco") && strings.Contains(settings, "<rule")
	return hasCoverageFloor || containsAny(settings, "excludesFile", "failIfNoTests")
}
