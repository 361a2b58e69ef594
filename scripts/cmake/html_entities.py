"""Prints the named character references of HTML, sorted by name, as C++ initialisers."""

from html.entities import html5

for name, text in sorted(html5.items()):
    escaped = "".join(f"\\x{byte:02x}" for byte in text.encode())
    print(f'{{"{name}", "{escaped}"}},')
