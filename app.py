from pages.components.navigation import open_page

open_page()
