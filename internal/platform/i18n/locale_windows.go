package i18n

import "golang.org/x/sys/windows"

// systemLocale is the user's display language, such as "ko-KR".
func systemLocale() string {
	if names, _ := windows.GetUserPreferredUILanguages(windows.MUI_LANGUAGE_NAME); len(names) > 0 {
		return names[0]
	}
	return ""
}
