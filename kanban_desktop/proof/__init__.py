"""What running the tests shows: each test's result, and the rules that judge them."""
