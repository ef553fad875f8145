import re
import shlex
import shutil

from harness import BIN, ROOT, CommandTest, read_until


class ConventionsTest(CommandTest):
    def commands(self, *words):
        """Yields each command that does something, with its help."""
        text = self.surefoot(*words, "--help").stdout
        if "[COMMAND]" not in text:
            yield words, text
        else:
            for name in re.findall(r"^  ([a-z]+)(?:, \w+)?  ", text, re.MULTILINE):
                yield from self.commands(*words, name)

    def test_every_command_has_json_and_examples_that_parse(self):
        commands = dict(self.commands())
        self.assertEqual(len(commands), 25)
        for words, text in commands.items():
            self.assertIn("--json", text)
            for example in text.split("Examples:\n")[1].splitlines():
                arguments = shlex.split(re.split(r" \| | > (?=role)", example)[0])[1:]
                self.assertEqual(tuple(arguments[: len(words)]), words)
                # The stray word is refused only if all before it was understood.
                message = self.refusal(*arguments, "--stray")
                self.assertIn("has no flag `--stray`", message, example)

    def test_the_reference_names_every_command_and_flag(self):
        reference = "".join(
            (ROOT / "docs" / page).read_text() for page in ["cli.md", "testing-roles.md"]
        )
        for words, text in self.commands():
            for name in [
                " ".join(words),
                *re.findall(r"^  (?:-\w,)?(--[a-z-]+)", text, re.MULTILINE),
            ]:
                self.assertTrue(name in reference, name)

    def test_help_is_a_command_too(self):
        self.assertIn("--discard-state", self.surefoot("help", "role", "apply").stdout)

    def test_version(self):
        self.assertRegex(self.surefoot("--version").stdout, r"^surefoot \d+\.\d+\.\d+\n$")

    def test_a_mistaken_command_line_names_the_mistake(self):
        mistakes = {
            (): "[COMMAND]",
            ("role",): "apply",
            ("plna", "soldier.yaml"): "no command `plna`; did you mean `plan`?",
            ("role", "aply"): "`surefoot role` has no command `aply`; did you mean `apply`?",
            ("--json", "role", "list"): "`--json` must come after `surefoot role list`",
            ("plan",): "FILE is required",
            ("plan", "soldier.yaml", "--jsno"): "no flag `--jsno`; did you mean `--json`?",
            ("plan", "soldier.yaml", "--strategy", "optiml"): "did you mean `optimal`?",
            ("plan", "soldier.yaml", "--strategy", "best"): "not one of auto, optimal",
            ("plan", "soldier.yaml", "--time-limit", "5"): "such as 500ms",
            ("plan", "nowhere.yaml"): "cannot read nowhere.yaml: No such file",
            ("plan", "."): "Is a directory",
        }
        for arguments, wanted in mistakes.items():
            self.assertIn(wanted, self.refusal(*arguments))

    def test_a_file_of_another_kind_is_named_as_such(self):
        self.write("s.yaml", "role: door.yaml\ntests: [{name: any}]\n")
        self.write("b.yaml", "role: door.yaml\nactions: {}\n")
        for file, command in ("s.yaml", "test"), ("b.yaml", "think"):
            message = self.refusal("plan", file)
            self.assertEqual(message.count("error"), 1, message)
            self.assertRegex(message, f"(?s)^{file}: .*not a role.*`surefoot {command}`")

    def test_json_is_sound_when_a_files_name_is_not_utf8(self):
        file = self.write("caf\udce9.yaml", "role: door.yaml\ntests: [{name: any}]\n")
        self.assertEqual(self.json("test", file)["cases"][0]["filename"], r"caf\xe9.yaml")
        self.write(file, "nmae: Cafe\n")
        found = self.json("check", file, "th\udce9.yaml", status=2)["diagnostics"]
        self.assertEqual(found[0]["filename"], r"caf\xe9.yaml")
        self.assertIn(r"th\xe9.yaml", found[-1]["message"])

    def test_colour_only_on_a_terminal_and_without_no_color(self):
        def on_terminal():
            return read_until(self.start_on_terminal("plan", "soldier.yaml")[1], None)

        self.assertNotIn("\x1b", self.surefoot("plan", "soldier.yaml").stdout)
        self.assertIn("\x1b[32mPLANNED", on_terminal())
        self.env["NO_COLOR"] = "1"
        self.assertNotRegex(on_terminal(), r"\x1b\[\d*m")

    def test_a_result_that_cannot_be_written_is_an_error(self):
        with open("/dev/full", "w") as full:
            result = self.finish(self.start("plan", "soldier.yaml", stdout=full), status=2)
        self.assertIn("cannot write", result.stderr)

    def test_a_link_finds_the_second_program_and_a_lone_copy_says_what_it_lacks(self):
        (self.folder / "link").symlink_to(BIN / "surefoot")
        self.finish(self.spawn("./link", "health", "--store", ":memory:"))
        shutil.copy(BIN / "surefoot", self.folder / "copy")
        self.finish(self.spawn("./copy", "plan", "soldier.yaml"))
        self.assertIn("surefoot-grpc", self.finish(self.spawn("./copy", "health"), status=3).stderr)
