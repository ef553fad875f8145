import json
import signal

from harness import CommandTest, read_until, rows, wait_until

WAITS = "trap 'touch stopped; exit 1' TERM; echo waiting; sleep 600 & wait"


class AgentTest(CommandTest):
    def bindings(self, sensors=None, role="soldier.yaml", **actions):
        if role == "soldier.yaml":
            actions = {"heal": "true", "reload": "true", **actions}
        content = {"role": role, "actions": actions, "sensors": sensors or {}}
        return self.write("bindings.json", json.dumps(content))


class ThinkTest(AgentTest):
    def events(self, file, *flags, status=0):
        result = self.surefoot(
            "think", file, "--store", "state.db", "--json", *flags, status=status
        )
        return [json.loads(line) for line in result.stdout.splitlines()]

    def test_bodies_run_in_order_and_only_once(self):
        file = self.bindings(heal="echo healing; echo heal >> log", reload="echo reload >> log")
        lines = rows(self.surefoot("think", file, "--store", "state.db").stdout)
        self.assertEqual(lines[:3], ["Plan: heal, reload (cost 2)", "> heal", "| healing"])
        self.assertIn("Run succeeded", lines)
        self.surefoot("think", file, "--store", "state.db")
        self.assertEqual(self.read("log"), "heal\nreload\n")
        self.assertEqual((self.folder / "state.db").stat().st_mode & 0o077, 0)
        self.assertEqual([*self.folder.glob("surefoot-*")], [])

    def test_output_is_shown_while_the_body_runs(self):
        file = self.bindings(heal="echo started; until [ -e go ]; do sleep 0.05; done")
        think = self.start("think", file, "--store", ":memory:")
        read_until(think.stdout.fileno(), "| started")
        self.write("go", "")
        self.finish(think)

    def test_a_sensor_outweighs_the_prediction(self):
        self.write("ammo", "3\n")
        file = self.bindings({"ammo": "cat ammo"}, reload="echo 8 > ammo")
        *_, step, end = self.events(file, status=1)
        self.assertEqual(step["stepResult"]["drift"][0]["measured"], {"intValue": "8"})
        self.assertEqual(end["result"]["failure"], "FAILURE_GOAL_UNSATISFIED_AFTER_EXECUTION")

    def test_a_guard_reads_a_test_sensor(self):
        actions = {"takeKey": "true", "unlock": "touch unlocked", "enter": "true"}
        file = self.bindings({"hasKey": {"test": "test -e key"}}, "door.yaml", **actions)
        self.assertEqual(
            self.events(file, status=1)[-1]["result"]["failure"], "FAILURE_PRECONDITION_STALE"
        )
        self.assertFalse((self.folder / "unlocked").exists())
        self.write("key", "")
        self.events(file)
        self.assertTrue((self.folder / "unlocked").exists())

    def test_a_broken_sensor_is_unknown_and_says_why(self):
        sensors = [
            ("echo no such gun >&2; exit 3", "exit status 3: no such gun"),
            ("echo plenty", "plenty"),
            (r"printf '\377'", "not UTF-8"),
            ("true", "printed nothing"),
            ({"run": "sleep 600", "timeout": "50ms"}, "took over 50ms"),
        ]
        for sensor, reason in sensors:
            with self.subTest(sensor):
                file = self.bindings({"ammo": sensor}, reload="touch reloaded")
                result = self.surefoot("think", file, "--store", ":memory:", status=1)
                self.assertEqual(result.stderr.count(reason), 1, result.stderr)
                self.assertIn("armed no UNKNOWN", " ".join(rows(result.stdout)))
                self.assertFalse((self.folder / "reloaded").exists())

    def test_a_failed_body_keeps_its_report_and_not_the_prediction(self):
        file = self.bindings(heal='echo ammo=4 > "$SUREFOOT_REPORT"; echo no medkit >&2; exit 1')
        *_, step, end = self.events(file, status=1)
        self.assertEqual(step["stepResult"]["message"], "exit status 1: no medkit")
        self.assertEqual(
            end["result"]["state"], {"ammo": {"intValue": "4"}, "health": {"intValue": "30"}}
        )

    def test_replanning(self):
        sensor = {"ammo": "cat ammo"}
        self.write("ammo", "0")
        self.write(
            "soldier.yaml", self.read("soldier.yaml").replace("[armed]", "[armed], max_attempts: 3")
        )
        file = self.bindings(
            sensor, reload="[ -e tried ] || { touch tried; exit 1; }; echo 50 > ammo"
        )
        self.assertEqual(self.events(file, "--max-replans", "1")[-1]["result"]["replans"], 1)

    def test_an_open_outcome_blocks_the_next_run(self):
        for body in ["exit 124", "kill -9 $$", 'echo amo=1 > "$SUREFOOT_REPORT"']:
            with self.subTest(body):
                (self.folder / "log").unlink(missing_ok=True)
                think = (
                    "think",
                    self.bindings(heal=f"echo ran >> log; {body}"),
                    "--instance",
                    body,
                )
                self.assertIn("IN_DOUBT", self.surefoot(*think, "--store", "s.db", status=1).stdout)
                self.assertIn("run resolve", self.refusal(*think, "--store", "s.db", status=3))
                self.assertEqual(self.read("log"), "ran\n")

    def test_values_are_data(self):
        text = "$(touch a) `touch b`; touch c \"'\\ é\n*"
        role = {
            "name": "Echo",
            "state": {"text": "", "copy": "", "big": 2**62 + 1, "lost": {"type": "int"}},
            "goals": [{"name": "copied", "condition": "copy == text"}],
            "actions": [{"name": "say", "postcondition": "copy = text"}],
        }
        say = 'printf "%s|" "$STATE_text" "$PREDICTED_copy" "${STATE_lost-unset}" > out'
        self.env["STATE_lost"] = "inherited"
        file = self.bindings(role=role, say=say + '; cp "$SUREFOOT_STATE" state.json')
        self.events(file, "--set", f"text={text}")
        self.assertEqual(self.read("out"), f"{text}|{text}|unset|")
        self.assertEqual(
            json.loads(self.read("state.json")),
            {"text": text, "copy": "", "big": 2**62 + 1, "lost": None},
        )
        self.assertEqual([*self.folder.glob("[abc]")], [])

    def test_commands_get_no_credentials(self):
        self.env.update(
            SUREFOOT_TOKEN="secret", SUREFOOT_CLIENT_KEY="secret", SUREFOOT_CLIENT_CERT="secret"
        )
        self.events(self.bindings({"health": "env > sensed; echo 99"}, reload="env > seen"))
        self.assertIn("STATE_ammo=5", self.read("seen"))
        self.assertNotIn("secret", self.read("seen") + self.read("sensed"))

    def test_a_state_too_large_for_the_environment_is_still_in_the_file(self):
        role = {
            "name": "Hoarder",
            "state": {"done": False, **{f"text{n}": "x" * 60_000 for n in range(40)}},
            "goals": [{"name": "done", "condition": "done"}],
            "actions": [{"name": "look", "postcondition": "done = true"}],
        }
        file = self.bindings(role=role, look='echo "$STATE_done" > out; cp "$SUREFOOT_STATE" all')
        self.assertIn("no room", self.surefoot("think", file, "--store", ":memory:").stderr)
        self.assertEqual(self.read("out"), "false\n")
        self.assertEqual(json.loads(self.read("all")), role["state"])

    def test_output_cannot_drive_the_terminal(self):
        file = self.bindings(heal=r"printf '\033[2J\377\n'; printf '\033]0;x' >&2; exit 1")
        shown = self.surefoot("think", file, "--store", ":memory:", status=1).stdout
        self.assertNotIn("\x1b", shown)
        self.assertIn(r"| \u001b[2J\xff", shown)

    def test_commands_run_beside_the_bindings_file(self):
        self.write(
            "ops/b.yaml", "role: ../soldier.yaml\nactions: {heal: touch here, reload: ':'}\n"
        )
        self.events("ops/b.yaml")
        self.assertTrue((self.folder / "ops/here").exists())
        self.assertIn(
            "ammo = 50", self.surefoot("instance", "show", "Soldier", "--store", "state.db").stdout
        )

    def test_a_process_left_in_the_background_is_not_waited_for(self):
        self.events(self.bindings(heal='(while [ -e "$PWD/door.yaml" ]; do sleep 0.1; done) &'))

    def test_mistakes_in_bindings(self):
        self.write(
            "b.yaml", "role: soldier.yaml\nactions:\n  heel: x\nsensors:\n  ammo: {test: x}\n"
        )
        message = self.refusal("think", "b.yaml")
        for wanted in [
            "b.yaml:3:3",
            "did you mean `heal`?",
            "`reload` has no command",
            "only a bool",
        ]:
            self.assertIn(wanted, message)
        self.assertIn("bindings", self.refusal("think", "soldier.yaml"))
        self.assertIn(
            "sensor", self.refusal("think", self.bindings({"ammo": "x"}), "--set", "ammo=1")
        )


class RunTest(AgentTest):
    def setUp(self):
        super().setUp()
        self.serve()

    def start_waiting(self):
        think = self.start("think", self.bindings(reload=WAITS))
        read_until(think.stdout.fileno(), "| waiting")
        return think, self.json("instance", "show", "Soldier")["runId"]

    def test_a_timeline_shows_steps_output_and_drift(self):
        self.surefoot(
            "think", self.bindings(reload='echo click; echo ammo=40 > "$SUREFOOT_REPORT"')
        )
        run = self.json("run", "list", "--instance", "Soldier")["runs"][0]["id"]
        self.assertRegex(
            rows(self.surefoot("run", "list").stdout)[1], f"^{run} Soldier think .* succeeded$"
        )
        timeline = "\n".join(rows(self.surefoot("run", "show", run).stdout))
        self.assertRegex(
            timeline,
            r"Plan: heal, reload \(cost 2\)\n"
            r"\+\S+ 1 heal EXECUTED \S+\n\+\S+ 2 reload EXECUTED \S+\n"
            r"\| click\ndrift: ammo is 40, predicted 50\n\nRun succeeded",
        )
        self.surefoot("think", self.bindings(), "--set", "ammo=0")
        newest = self.surefoot("run", "list", "--limit", "1")
        self.assertNotIn(run, newest.stdout)
        self.assertIn("--limit", newest.stderr)

    def test_cancel_then_resolve(self):
        think, run = self.start_waiting()
        self.assertIn("RUNNING", self.surefoot("run", "show", run).stdout)
        self.assertIn(f"run cancel {run}", self.refusal("think", "bindings.json", status=3))
        self.assertIn(f"run resolve {run} 2", self.surefoot("run", "cancel", run).stdout)
        self.finish(think, status=1)
        self.assertTrue((self.folder / "stopped").exists())
        self.assertIn("blocks new runs", self.surefoot("instance", "show", "Soldier").stdout)

        self.assertIn("ammo", self.refusal("run", "resolve", run, "2", "executed"))
        resolved = self.json(
            "run", "resolve", run, "2", "executed", "--set", "ammo=45", "--message", "seen"
        )
        self.assertEqual(
            [resolved["status"], resolved["message"]], ["STEP_STATUS_EXECUTED", "seen"]
        )
        self.refusal("run", "resolve", run, "2", "not-run", status=3)
        self.assertIn("ammo = 45", self.surefoot("instance", "show", "Soldier").stdout)

    def test_an_interruptible_command_stops_and_reports(self):
        role = self.read("soldier.yaml").replace(
            "name: reload,", "name: reload, interruptible: true,"
        )
        self.write("soldier.yaml", role)
        body = WAITS.replace("touch stopped", 'echo ammo=7 > "$SUREFOOT_REPORT"')
        think = self.start("think", self.bindings(reload=body))
        read_until(think.stdout.fileno(), "| waiting")
        self.surefoot("instance", "set", "Soldier", "health=0")
        self.assertIn("STOPPED", self.finish(think, status=1).stdout)
        instance = self.json("instance", "show", "Soldier")
        self.assertEqual(instance["state"]["ammo"], {"intValue": "7"})
        self.assertFalse(instance.get("doubts"))

    def test_ctrl_c_stops_the_body_and_names_the_way_out(self):
        think, run = self.start_waiting()
        think.send_signal(signal.SIGINT)
        self.assertIn(f"run resolve {run} 2", self.finish(think, status=130).stderr)
        self.assertTrue((self.folder / "stopped").exists())
        self.surefoot("run", "resolve", run, "2", "executed", "--accept-prediction")
        self.surefoot("think", "bindings.json")

    def test_every_follows_outside_changes(self):
        self.write("log", "")
        think = self.start("think", self.bindings(reload="echo reload >> log"), "--every", "1h")
        read_until(think.stdout.fileno(), "Run succeeded")
        self.surefoot("instance", "set", "Soldier", "ammo=0")
        wait_until(lambda: self.read("log") == "reload\nreload\n")
        think.terminate()
        self.finish(think)
