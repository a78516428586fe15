package runner

import (
	"encoding/json"
	"path/filepath"
	"strings"
)

// gradleModulesInit turns off the tests of the projects that are left out, and writes down which projects
// each other one needs: those that it declares, and those whose tasks must run before its tests.
const gradleModulesInit = `
def here = new File(System.getenv('BELAY_GRADLE'))
def left = new File(here, 'left').readLines('UTF-8')
def isTest = { it instanceof org.gradle.api.tasks.testing.AbstractTestTask }
if (gradle.parent == null) gradle.taskGraph.whenReady { graph ->
    try {
        if (graph.allTasks.any { it.name =~ /(?i)verif/ }) return
        def needs = [:]
        graph.allTasks.findAll(isTest).each { test ->
            def tasks = [test] as Set, queue = [test]
            while (queue) queue.addAll(graph.getDependencies(queue.pop()).findAll { tasks.add(it) })
            def projects = tasks*.project as Set
            queue = projects as List
            while (queue) queue.pop().configurations.toList().each { configuration ->
                configuration.dependencies.withType(ProjectDependency).each {
                    def other = it.hasProperty('path') ? test.project.project(it.path) : it.dependencyProject
                    if (projects.add(other)) queue << other
                }
            }
            needs.get(test.project.projectDir.path, []).addAll(projects*.projectDir*.path)
        }
        new File(here, 'needs').setText(groovy.json.JsonOutput.toJson(needs), 'UTF-8')
        graph.allTasks.findAll { isTest(it) && it.project.projectDir.path in left }*.setEnabled(false)
    } catch (Exception ignored) {
        // Without the file, all tests count as run.
    }
}
`

// modulesInit returns what the init script needs for footprints, or "" if the command is not fit for them.
func (gradle) modulesInit(r *run) (string, error) {
	if !r.callsForTestsAlone("gradlew", "gradle") {
		return "", nil
	}
	var left []string
	for _, unit := range r.selection().Skip {
		left = append(left, filepath.Join(r.opts.Root, strings.TrimPrefix(unit, "module ")))
	}
	file, err := r.write("gradle-modules/left", strings.Join(left, "\n"))
	r.setenv("BELAY_GRADLE", filepath.Dir(file))
	return gradleModulesInit, err
}

// gradleModules reads what the init script wrote. It returns nil if that is nothing, or one project.
func gradleModules(r *run) *moduleRun {
	m := &moduleRun{r: r, tool: "gradle"}
	if json.Unmarshal([]byte(readText(r.temp("gradle-modules", "needs"))), &m.needs) != nil {
		return nil
	}
	if len(m.needs) < 2 && len(r.selection().Skip) == 0 {
		return nil
	}
	return m
}
