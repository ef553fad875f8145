import json
import signal
import subprocess

from harness import SOLDIER, CommandTest, read_until, rows


class RoleTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.serve()

    def test_apply_list_show_and_delete(self):
        self.assertIn("no roles", self.surefoot("role", "list").stderr)
        applied = self.surefoot("role", "apply", "soldier.yaml", "door.yaml").stdout
        self.assertEqual(rows(applied), ["Soldier is at version 1", "Visitor is at version 1"])
        self.write("soldier.yaml", SOLDIER.replace("ammo = 50", "ammo = 60"))
        self.assertEqual(self.json("role", "apply", "soldier.yaml")["roles"][0]["version"], "2")
        listed = rows(self.surefoot("roles", "list").stdout)
        self.assertEqual(
            [row.split()[:2] for row in listed[1:]], [["Soldier", "2"], ["Visitor", "1"]]
        )
        self.assertIn("ammo = 60", self.surefoot("role", "show", "Soldier").stdout)
        self.assertIn(
            "ammo = 50", self.surefoot("role", "show", "Soldier", "--version", "1").stdout
        )
        self.refusal("role", "delete", "Soldier", "--etag", "old", status=3)
        self.surefoot("role", "delete", "Soldier")
        self.assertIn("Soldier", self.refusal("role", "show", "Soldier"))

    def test_one_bad_file_applies_nothing(self):
        self.write("bad.yaml", SOLDIER.replace("health > 0", "helth > 0"))
        self.assertIn(
            "bad.yaml:6:32: error", self.refusal("role", "apply", "door.yaml", "bad.yaml")
        )
        self.assertEqual(self.json("role", "list")["roles"], [])

    def test_nor_does_one_etag_for_two_roles(self):
        self.surefoot("role", "apply", "soldier.yaml")
        etag = self.json("role", "show", "Soldier")["etag"]
        self.write("soldier.yaml", SOLDIER.replace("ammo = 50", "ammo = 60"))
        apply = ("role", "apply", "soldier.yaml", "door.yaml", "--etag", etag)
        self.assertIn("only that file", self.refusal(*apply))
        self.assertEqual(self.json("role", "show", "Soldier")["etag"], etag)

    def test_state_is_discarded_only_when_asked(self):
        self.surefoot("role", "apply", "soldier.yaml")
        self.surefoot("instance", "create", "ada", "--role", "Soldier", "--set", "ammo=9")
        self.write("less.yaml", "name: Soldier\nstate: {health: 1}\n")
        self.assertIn("--discard-state", self.refusal("role", "apply", "less.yaml", status=3))
        self.surefoot("role", "apply", "less.yaml", "--discard-state")
        self.assertEqual([*self.json("instance", "show", "ada")["state"]], ["health"])

    def test_a_list_has_every_page(self):
        files = [self.write(f"{n}.yaml", f"name: R{n}\n") for n in range(130)]
        self.surefoot("role", "apply", *files)
        self.assertEqual(len(self.json("role", "list")["roles"]), 130)


class InstanceTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.serve()
        self.surefoot("role", "apply", "soldier.yaml")
        self.surefoot("instance", "create", "ada", "--role", "Soldier", "--set", "health=80")

    def test_set_show_list_and_delete(self):
        etag = self.json("instance", "show", "ada")["etag"]
        self.surefoot("instance", "set", "ada", "ammo=0", "--unknown", "health", "--etag", etag)
        self.refusal("instance", "set", "ada", "ammo=1", "--etag", etag, status=3)
        shown = rows(self.surefoot("instance", "show", "ada").stdout)
        self.assertEqual(shown[-3:], ["State", "ammo = 0", "health = unknown"])
        listed = self.surefoot("instance", "list", "--role", "Soldier").stdout
        self.assertRegex(rows(listed)[1], r"^ada Soldier READY \d{4}-")
        self.surefoot("instance", "delete", "ada")
        self.assertEqual(self.json("instance", "list")["instances"], [])

    def test_a_bad_report_changes_nothing(self):
        before = self.json("instance", "show", "ada")
        self.assertIn("`ammo`", self.refusal("instance", "set", "ada", "health=1", "amo=1"))
        self.assertIn("int", self.refusal("instance", "set", "ada", "ammo=many"))
        self.assertIn("nothing to set", self.refusal("instance", "set", "ada"))
        self.assertEqual(self.json("instance", "show", "ada"), before)

    def test_plan_with_what_if(self):
        self.assertEqual(self.steps("instance", "plan", "ada"), ["reload"])
        table = self.surefoot("instance", "plan", "ada", "--set", "health=10").stdout
        self.assertIn("health = 100 (was 10)", table)
        self.assertEqual(self.steps("instance", "plan", "ada"), ["reload"])
        self.surefoot("instance", "plan", "ada", "--goal", "ammo > 99", status=1)

    def test_watch_shows_changes_until_the_instance_is_gone(self):
        text = self.start("instance", "watch", "ada")
        lines = self.start("instance", "watch", "ada", "--json")
        read_until(text.stdout.fileno(), "health = 80")
        read_until(lines.stdout.fileno(), "\n")
        self.surefoot("instance", "set", "ada", "ammo=7")
        self.assertNotIn("health", read_until(text.stdout.fileno(), "ammo = 7"))
        change = json.loads(read_until(lines.stdout.fileno(), "\n"))
        self.assertEqual(change["state"], {"ammo": {"intValue": "7"}})
        self.surefoot("instance", "delete", "ada")
        self.assertIn("ada", self.finish(text, status=2).stderr)

    def test_watch_ends_when_it_cannot_write(self):
        with open("/dev/full", "w") as full:
            result = self.finish(self.start("instance", "watch", "ada", stdout=full), status=2)
        self.assertIn("cannot write", result.stderr)

    def test_a_name_that_is_not_utf8_is_refused_in_one_line(self):
        self.assertEqual(
            self.refusal("instance", "show", b"ad\xe9"), "error: `ad\\xe9` is not UTF-8 text\n"
        )


class ConnectionTest(CommandTest):
    def test_a_missing_server_is_named(self):
        self.assertIn("no-server", self.refusal("role", "list", status=3))
        self.assertIn("no-server", self.refusal("health", status=1))

    def test_the_flag_comes_before_the_environment(self):
        missing = self.env["SUREFOOT_SERVER"]
        address = self.serve()
        self.env["SUREFOOT_SERVER"] = missing
        self.assertEqual(self.surefoot("health", "--server", address).stdout, "SERVING\n")
        self.assertEqual(self.json("health", "--server", address), {"status": "SERVING"})

    def test_a_store_stands_in_for_a_server(self):
        self.surefoot("role", "apply", "door.yaml", "--store", "state.db")
        self.assertIn("Visitor", self.surefoot("role", "list", "--store", "state.db").stdout)
        self.assertIn("stat.db", self.refusal("role", "list", "--store", "stat.db"))

    def test_a_store_that_cannot_be_used_is_named_and_no_server_is_blamed(self):
        message = self.refusal("role", "list", "--store", "door.yaml", status=3)
        self.assertRegex(message, r"^error: cannot use door.yaml: .*not a database\n$")

    def test_ctrl_c_leaves_nothing_of_a_private_server(self):
        store = ("--store", "state.db")
        self.surefoot("role", "apply", "door.yaml", *store)
        self.surefoot("instance", "create", "ada", "--role", "Visitor", *store)
        watch = self.start("instance", "watch", "ada", *store)
        read_until(watch.stdout.fileno(), "unlocked = false")
        watch.send_signal(signal.SIGINT)
        self.finish(watch, status=130)
        self.assertEqual([*self.folder.glob("surefoot-*")], [])

    def test_tokens(self):
        reader, agent, admin = "r" * 16, "g" * 16, "a" * 16
        self.serve(
            "--tokens-file", self.write("tokens", f"read {reader}\nagent {agent}\nadmin {admin}\n")
        )
        self.surefoot("health")
        self.assertIn("SUREFOOT_TOKEN", self.refusal("role", "list", status=3))
        self.env["SUREFOOT_TOKEN"] = reader
        self.surefoot("role", "list")
        self.refusal("role", "apply", "door.yaml", status=3)
        self.surefoot("role", "apply", "door.yaml", "--token", admin)
        self.write("b.yaml", "role: door.yaml\nactions: {takeKey: true, unlock: true, enter: true}")
        self.surefoot("think", "b.yaml", "--token", agent)

    def test_mutual_tls(self):
        request = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 "
            "-subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
        )
        subprocess.run(request.split(), cwd=self.folder, check=True, capture_output=True)
        identity = ("--tls-cert", "cert.pem", "--tls-key", "key.pem")
        self.serve(*identity, "--tls-client-ca", "cert.pem")
        self.assertIn("--tls", self.refusal("role", "list", status=3))
        self.refusal("role", "list", "--tls-ca", "cert.pem", status=3)
        self.surefoot("role", "list", "--tls-ca", "cert.pem", *identity)
        self.env.update(
            SUREFOOT_TLS_CA="cert.pem",
            SUREFOOT_CLIENT_CERT="cert.pem",
            SUREFOOT_CLIENT_KEY="key.pem",
        )
        self.surefoot("health")
