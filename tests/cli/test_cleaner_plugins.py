"""Plugins in C and in Java, the java filter, and the Cleaner as a library."""

import shutil
import subprocess

import pytest
from cleaning import DROPPED, FAILS, assert_cleans, assert_refused, clean, filtered
from conftest import ROOT


def build_plugin(weir, name):
    command = ["cc", "-shared", "-fPIC", "-I", ROOT / "include", "-o", f"{name}.so", f"{name}.c"]
    subprocess.run(command, cwd=weir.folder, check=True)


@pytest.fixture
def plugins(weir):
    shutil.copytree(ROOT / "examples" / "plugins", weir.folder, dirs_exist_ok=True)
    build_plugin(weir, "columns")
    build_plugin(weir, "mask")
    return weir


def test_the_example_plugins(plugins):
    result = plugins.call(
        "clean",
        "payments.yml",
        "payments.txt",
        "-",
        "--rejects",
        "job.rejects.jsonl",
        stdin="a|b\n",
    )
    assert result.lines == [
        '{"user":"ann","card":"**** **** **** 1111","amount":12.5}',
        '{"user":"bo","card":"****-****-****-4444","amount":7.0}',
    ]
    assert result.rejects[0]["error"] == "decoder (columns.so): the line does not have 3 columns"


def test_plugins_are_checked_at_load(plugins):
    assert_refused(
        plugins,
        filtered("mask.so", field="a", shwo=1),
        "did you mean 'show'?",
        "show must be a number",
    )
    assert_refused(plugins, filtered("columns.so"), "columns.so holds 0 filters")
    assert_refused(plugins, filtered("./payments.txt"), "cannot load the plugin")
    assert_refused(
        plugins, {"decoder": {}, "plugins": ["mask.so", "mask.so"]}, "two filters named 'mask'"
    )
    plugins.write(
        "old.c", (plugins.folder / "mask.c").read_text().replace("WEIR_PLUGIN_VERSION", "0")
    )
    build_plugin(plugins, "old")
    assert_refused(plugins, filtered("old.so"), "built for version 0")


@pytest.mark.release
def test_the_example_that_embeds_a_cleaner(weir):
    folder = weir.program.parent
    source = ROOT / "examples" / "embed" / "clean_lines.c"
    flags = ["-I", ROOT / "include", "-L", folder, f"-Wl,-rpath,{folder}", "-lweir"]
    subprocess.run(["cc", "-o", weir.folder / "embedded", source, *flags], check=True)
    done = subprocess.run(weir.folder / "embedded", capture_output=True, text=True, check=True)
    assert done.stdout == '{"ip":"192.0.2.14","ms":250}\n'
    assert done.stderr.startswith("line 3: decoder (grok): no match")


SNIPPET = """
switch (String.valueOf(source.remove("do"))) {
case "types":
    JSONArray names = new JSONArray();
    for (Object value : source.values()) names.add(value.getClass().getSimpleName());
    source.put("names", names);
    break;
case "log":
    System.out.println("printed");
    LOGGER.info("{} and {}", 1, config.getString("word"));
    break;
case "make":
    source.put("v", List.of(new int[] {1}, Map.of("k", 0.5), JSON.parseObject("{\\"a\\":[]}")));
    break;
case "read": source.put("v", source.getLongValue("v") + source.getIntValue("absent")); break;
case "nan": source.put("v", Double.NaN); break;
case "date": source.put("v", new java.util.Date()); break;
case "cycle": source.put("v", source); break;
case "half": source.put("v", "\\ud83d"); break;
case "checked": throw new java.io.IOException("no luck");
}
return source;
"""


def test_java_snippets(weir, jvm):
    config = filtered("java", code=SNIPPET, word="é", **{"import": ["java.util.*", "java.util.*"]})
    weir.write("marked.java", "\ufeffreturn source; // unchanged")
    config["filters"].append({"type": "java", "params": {"code_file": "marked.java"}})
    numbers = '"i":1,"l":3000000000,"b":30000000000000000000,"d":1.0e3,"s":"😀\\n"'
    result = assert_cleans(
        weir,
        config,
        (
            '{"do":"types",' + numbers + "}",
            "{" + numbers + ',"names":["Integer","Long","BigInteger","BigDecimal","String"]}',
        ),
        ('{"do":"log"}', DROPPED),
        ('{"do":"make"}', '{"v":[[1],{"k":0.5},{"a":[]}]}'),
        ('{"do":"read","v":"12.9"}', '{"v":12}'),
        ('{"do":"read","v":1e999999999}', FAILS),
        *[('{"do":"' + what + '"}', FAILS) for what in ["nan", "date", "cycle", "half", "checked"]],
    )
    assert "printed\nINFO 1 and " in result.stderr
    assert result.rejects[-1]["error"] == "filter 1 (java): java.io.IOException: no luck"


def test_a_snippet_that_does_not_compile_is_refused_with_its_line(weir, jvm):
    assert_refused(
        weir,
        filtered("java", code="int a = 1;\nreturn b;"),
        "line 2 of the code: cannot find symbol",
    )


def test_only_java_stages_need_a_jdk(weir, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(weir.folder))
    assert_refused(weir, filtered("java", code="return source;"), "it needs a JDK")
    assert clean(weir, filtered("trim", fields=["a"]), '{"a":" b"}').rows == [{"a": "b"}]


JAVA_PLUGINS = """package shop;
import com.alibaba.fastjson.JSONObject;
import com.xie.rtc.cleaning.Context;
import com.xie.rtc.cleaning.decoder.*;
import com.xie.rtc.cleaning.filter.Filter;

public class Plugins {
    @DecoderType("whole")
    public static class Whole implements Decoder {
        private String name;
        public void init(Context options) { name = options.getString("name"); }
        public JSONObject decode(String line) {
            JSONObject record = new JSONObject();
            record.put(name, line);
            return record;
        }
    }

    public static class Odd implements Filter {
        public void init(JSONObject params) {}
        public JSONObject filter(JSONObject r) { return isOdd(r.getIntValue("n")) ? r : null; }
    }

    public static boolean isOdd(int n) { return n % 2 == 1; }
}
"""


def test_java_classes_load_by_annotation_and_by_name_on_many_threads(weir, jvm):
    weir.write("Plugins.java", JAVA_PLUGINS)
    jar = weir.program.parent / "weir-stages.jar"
    subprocess.run(
        ["javac", "-cp", jar, "-d", "classes", "Plugins.java"], cwd=weir.folder, check=True
    )
    shutil.make_archive(weir.folder / "shop", "zip", weir.folder / "classes")
    code = 'return shop.Plugins.isOdd(source.getIntValue("n") / 2) ? source : null;'
    config = {
        "classpath": ["shop.zip"],
        "decoder": {"type": "whole", "name": "n"},
        "filters": [
            {"type": "shop.Plugins$Odd"},
            {"type": "java", "params": {"code": code, "classpath": ["classes"]}},
        ],
    }
    weir.write("in.log", "".join(f"{n}\n" for n in range(5000)))
    result = clean(
        weir, config, "", "in.log", "--threads", "3", "--set", "weir.step.chunk-size=500b"
    )
    assert result.rows == [{"n": str(n)} for n in range(3, 5000, 4)], result.stderr
    assert_refused(
        weir, {**config, "filters": [{"type": "shop.Nope"}]}, "no class on the classpath"
    )
