package browser

import (
	"context"
	"os"
	"testing"

	"github.com/chromedp/chromedp"
)

// launch starts Chromium until the test ends, and returns the context of its one tab, whose events go to listen.
// chromedp talks to it over pipes, so no port is open, and switches the sandbox off only for root.
func launch(t testing.TB, listen func(event any)) context.Context {
	t.Helper()
	// Not t.TempDir: its name can be too long for Chromium's socket.
	home, err := os.MkdirTemp("", "chromium")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(home) })
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath("chromium"), chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun,
		chromedp.StartTimeout(maxWait),
		chromedp.NoInheritEnv,
		chromedp.Env("PATH="+os.Getenv("PATH"), "HOME="+home, "TMPDIR="+home, "LANG=C.UTF-8"),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
		chromedp.Flag("password-store", "basic"),
		chromedp.Flag("disable-features", "IsolateSandboxedIframes"), // keeps frames within reach of InFrame
	}
	for _, flag := range []string{
		"disable-background-networking", "disable-component-update", "disable-sync", "disable-breakpad",
		"no-proxy-server", "disable-extensions", "disable-dev-shm-usage", "hide-scrollbars",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	tab, closeTab := chromedp.NewContext(allocator, chromedp.WithListener(listen))
	t.Cleanup(closeTab)
	// The browser lives as long as the context of the first call, so this one has no time limit.
	if err := chromedp.Do(tab); err != nil {
		t.Fatal(err)
	}
	return tab
}
