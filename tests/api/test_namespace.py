import pkgutil

import winnowlab as wl


def test_no_package_hides_a_public_function():
    packages = {module.name for module in pkgutil.iter_modules(wl.__path__)}
    assert packages & set(wl.__all__) == {"methods", "stats"}
