import unittest

import shop


class Quantities(unittest.TestCase):
    def test_negative_is_refused(self):
        with self.assertRaises(ValueError):
            shop.line_total(2.5, -1)


class Rounding(unittest.TestCase):
    def test_whole_cents(self):
        self.assertEqual(shop.with_tax(9.99), 11.89)


class Discounts(unittest.TestCase):
    def test_welcome_code(self):
        self.assertEqual(shop.discounted(50, "WELCOME"), 45)


class Shipping(unittest.TestCase):
    def test_large_orders_ship_free(self):
        self.assertEqual(shop.shipping(1_000_000), 0)
