"""The manual's code is cut from files that the tests build, and its links lead somewhere."""

import pathlib
import re
import unittest

CHECKOUT = pathlib.Path(__file__).resolve().parents[2]
PAGES = [CHECKOUT / "README.md", CHECKOUT / "examples/README.md", *CHECKOUT.glob("docs/**/*.md")]
CODE = re.compile(r"```(?:cpp|cmake)\n(.*?)```", re.DOTALL)


def squeezed(text):
    return " ".join(text.split())


def prose_of(page):
    return re.sub(r"`[^`\n]+`", "", CODE.sub("", page.read_text()))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


class ManualTest(unittest.TestCase):
    def test_code_is_cut_from_the_examples(self):
        files = [*CHECKOUT.glob("examples/*/*.*"), CHECKOUT / "tests/apps/fetching/CMakeLists.txt"]
        sources = [squeezed(file.read_text()) for file in files]
        blocks = [block for page in PAGES for block in CODE.findall(page.read_text())]
        self.assertTrue(blocks)
        for block in blocks:
            self.assertTrue(any(squeezed(block) in source for source in sources), block)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose_of(page)):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name}: {path}")
                if anchor:
                    self.assertIn(anchor, anchors_of(target), page.name)


if __name__ == "__main__":
    unittest.main()
