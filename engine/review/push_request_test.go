package review

import "testing"

func TestARepositoryIsKnownByItsURL(t *testing.T) {
	shop := hosted{"forge.example", "acme", "shop"}
	for url, want := range map[string]hosted{
		"https://forge.example/acme/shop.git":       shop,
		"https://me:token@forge.example/acme/shop/": shop,
		"ssh://git@forge.example:22/acme/shop.git":  shop,
		"git@forge.example:acme/shop.git":           shop,
		"/srv/acme/shop.git":                        {},
		"repos/acme/shop":                           {},
		"C:/acme/shop":                              {},
		"file:///acme/shop":                         {},
	} {
		if got := hostedAt(url); got != want {
			t.Errorf("%s is %+v, want %+v", url, got, want)
		}
	}
}
