package proxy

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"
)

// prefixHeader names the path that was stripped from a request, by Mount or by a front proxy.
const prefixHeader = "X-Forwarded-Prefix"

var plainPath = regexp.MustCompile(`^(/[\w~-][\w.~-]*)*$`)

// Mount serves next under basePath, which is empty or like "/chat".
func Mount(basePath string, next http.Handler) (http.Handler, error) {
	base := strings.TrimSuffix(basePath, "/")
	// The page takes whatever comes before "/session/" for its mount.
	if !plainPath.MatchString(base) || strings.Contains(base+"/", "/session/") {
		return nil, fmt.Errorf(`%q is not a plain path like /chat, with no part named "session"`, basePath)
	}
	if base == "" {
		return next, nil
	}
	stripped := http.StripPrefix(base, next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasPrefix(r.URL.Path, base+"/"):
			r = r.Clone(r.Context())
			r.Header.Set(prefixHeader, base)
			stripped.ServeHTTP(w, r)
		case r.URL.Path == base || r.URL.Path == "/":
			target := url.URL{Path: base + "/", RawQuery: r.URL.RawQuery}
			http.Redirect(w, r, target.String(), http.StatusFound)
		default:
			refuse(w, r, http.StatusNotFound, "Turnkeep is mounted at "+base+"/.")
		}
	}), nil
}

// keepRedirectInMount mends the paths in a redirect. Upstream knows no mount, so it would send a
// person to the site's root after login.
func keepRedirectInMount(response *http.Response) {
	base := strings.TrimSuffix(response.Request.Header.Get(prefixHeader), "/")
	location, err := url.Parse(response.Header.Get("Location"))
	if base == "" || !plainPath.MatchString(base) || err != nil || location.Host != "" || location.Path == "" {
		return
	}
	inMount := func(target string) string {
		if strings.HasPrefix(target, "/") && !strings.HasPrefix(target, base+"/") {
			return base + target
		}
		return target
	}
	location.Path = inMount(location.Path)
	if query := location.Query(); path.Base(location.Path) == "login" && query.Has("next") {
		query.Set("next", inMount(query.Get("next")))
		location.RawQuery = query.Encode()
	}
	response.Header.Set("Location", location.String())
}
