package adb

import (
	"strings"
	"testing"
)

func TestWhatEachRequestReaches(t *testing.T) {
	every := request{reach: everyDevice}
	one := func(selector string) request { return request{reach: oneDevice, selector: selector} }
	to := func(selector string, wantsID bool) request { return request{oneDevice, selector, true, wantsID} }
	for text, want := range map[string]request{
		"host:version": {}, "host:devices-l": {}, "host:track-devices-proto-binary": {}, "host:connect:10.0.0.5": {}, "host:emulator:5555": {},
		"host:features": {}, "host:list-forward": {}, "host:something-new": {}, "": {}, "shell:ls": {},
		"host-serial:10.0.0.5:5555:get-state": {}, "host-usb:wait-for-any-device": {}, "host-transport-id:3:features": {},

		"host:tport:serial:[fe80::1]:5555": to("host-serial:[fe80::1]:5555", true),
		"host:tport:serial:model:usb":      to("host-serial:model:usb", true),
		"host:tport:any":                   to("host", true),
		"host:tport:usb":                   to("host-usb", true),
		"host:transport:A":                 to("host-serial:A", false),
		"host:transport-local":             to("host-local", false),
		"host:transport-any":               to("host", false),
		"host:transport-id:7":              to("host-transport-id:7", false),
		"host-serial:A:transport-any":      to("host-serial:A", false),

		"host:forward:tcp:1;tcp:2":                                  one("host"),
		"host-serial:10.0.0.5:5555:forward:tcp:1;localabstract:get": one("host-serial:10.0.0.5:5555"),
		"host-transport-id:3:killforward:tcp:1":                     one("host-transport-id:3"),
		"host-local:reconnect":                                      one("host-local"),
		"host-serial:A:something-new":                               one("host-serial:A"),
		"host:disconnect:10.0.0.5":                                  one("host-serial:10.0.0.5"),

		"host:kill": every, "host:disconnect:": every, "host:reconnect-offline": every, "host-serial:A:killforward-all": every,
	} {
		if got := parse(text); got != want {
			t.Errorf("%q is %+v, want %+v", text, got, want)
		}
	}
	for service, want := range map[string]reach{
		"shell:getprop": nothing, "shell,v2,TERM=xterm,raw:getprop": nothing, "track-jdwp": nothing, "host:features": nothing,
		"shell:getprop; reboot": oneDevice, "shell:": oneDevice, "sync:": oneDevice, "jdwp:12": oneDevice, "host:forward:tcp:1;tcp:2": oneDevice,
		"host:killforward-all": everyDevice, "host:transport:B": everyDevice, "host:disconnect:B": everyDevice,
	} {
		if got := serviceReach(service); got != want {
			t.Errorf("the service %q reaches %d, want %d", service, got, want)
		}
	}
}

func TestTheRealServerIsFoundBehindAnyNumberOfRoutes(t *testing.T) {
	for given, want := range map[string]Server{
		"":                             "tcp:5037",
		"ANDROID_ADB_SERVER_PORT=5038": "tcp:5038",
		"ANDROID_ADB_SERVER_ADDRESS=lab ANDROID_ADB_SERVER_PORT=5038":       "tcp:lab:5038",
		"ANDROID_ADB_SERVER_ADDRESS=127.0.0.1":                              "tcp:127.0.0.1:5037",
		"ADB_SERVER_SOCKET=localfilesystem:/a,b ANDROID_ADB_SERVER_PORT=99": "localfilesystem:/a,b",
	} {
		env := strings.Fields(given)
		for port := range 3 {
			if got, direct := ServerOf(env), ServerOf(Direct(env)); got != want || direct != want {
				t.Errorf("%q behind %d routes leads to %s, and without them to %s", given, port, got, direct)
			}
			env = Route{40000 + port, ServerOf(env)}.Env(env)
		}
	}
	routed := Route{40000, "tcp:5037"}.Env(nil)
	for args, leaves := range map[string]bool{"shell ls -P 1": false, "-s server shell": false, "-P 40000 devices": false, "-P5038 start-server": true, "-a nodaemon server": true} {
		if got := len(ForCall(strings.Fields(args), routed)) < len(routed); got != leaves {
			t.Errorf("adb %s leaves the route: %v", args, got)
		}
	}
	for _, server := range []Server{"vsock:2:5037", "tcp:nonsense", "tcp:0", "tcp:65536"} {
		if server.Known() {
			t.Errorf("%s passes for a server that can be reached", server)
		}
	}
}

func TestAPortThatIsAvoidedIsNotKept(t *testing.T) {
	var offered []int
	proxy, err := Listen(Route{Server: "tcp:1"}, func(port int) bool {
		offered = append(offered, port)
		return len(offered) < 3
	})
	if err != nil {
		t.Fatal(err)
	}
	defer proxy.Close()
	if len(offered) != 3 || proxy.Route.Port != offered[2] || !strings.HasPrefix(proxy.listener.Addr().String(), "127.0.0.1:") {
		t.Errorf("of %v it took %s", offered, proxy.listener.Addr())
	}
}
