import unittest

import cart
import shipping
import tax


class Shop(unittest.TestCase):
    def test_line_total(self):
        self.assertEqual(cart.line_total(2.5, 2), 5)

    def test_tax(self):
        self.assertAlmostEqual(tax.with_tax(10), 11.9)

    def test_small_orders_pay_for_shipping(self):
        self.assertEqual(shipping.cost(0), 4.9)
