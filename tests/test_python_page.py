import doctest


def test_the_examples_run(request):
    result = doctest.testfile(str(request.config.rootpath / "docs/python.md"), module_relative=False)
    assert result.attempted
    assert not result.failed
