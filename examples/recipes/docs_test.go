package recipes_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The page may leave out a file's imports, and nothing else: CI judges the files, and vendors copy the page.
func TestThePageShowsEachRecipeAsItIs(t *testing.T) {
	page, err := os.ReadFile("../../docs/reference/recipes.md")
	if err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob("*/recipe.*")
	if len(files) == 0 {
		t.Fatal("found no recipes")
	}
	goHeader := regexp.MustCompile(`(?s)^package .*?\n\)\n\n`)
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if code := goHeader.ReplaceAllString(string(source), ""); !strings.Contains(string(page), "\n"+code+"```") {
			t.Errorf("docs/reference/recipes.md has no block that equals %s", file)
		}
	}
}
