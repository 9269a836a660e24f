"""The project's own rules. Those in the same place of the schedule run in this order."""

from city_sim.simulation.rules.built_in import BuiltInRule
from city_sim.simulation.rules.crime import Crime
from city_sim.simulation.rules.equipment.companies import CompanyPurchases
from city_sim.simulation.rules.equipment.households import EquipmentPurchases
from city_sim.simulation.rules.equipment.loans import EquipmentLoans
from city_sim.simulation.rules.households.county_migration import CountyMigration
from city_sim.simulation.rules.households.home_tenure import HomeTenure
from city_sim.simulation.rules.households.low_income_aid import LowIncomeAid
from city_sim.simulation.rules.power.arrears import PowerCollections
from city_sim.simulation.rules.power.billing import MeteredBilling
from city_sim.simulation.rules.power.burden import HomeEnergyBurden
from city_sim.simulation.rules.power.carbon_by_fifth import CarbonByFifth
from city_sim.simulation.rules.power.climate import Climate
from city_sim.simulation.rules.power.discount import HomeTariffDiscount
from city_sim.simulation.rules.power.end_uses import EndUses
from city_sim.simulation.rules.power.line_losses import LineLosses
from city_sim.simulation.rules.power.outages import PeaksAndOutages
from city_sim.simulation.rules.power.own_equipment import OwnEquipment
from city_sim.simulation.rules.power.using_less.cutbacks import HeatingCutbacks
from city_sim.simulation.rules.power.using_less.response import EnergyPriceResponse
from city_sim.simulation.rules.power.using_less.shifting import TimeOfUseShifting
from city_sim.simulation.rules.power.utility.books import UtilityBooks
from city_sim.simulation.rules.power.utility.rates import RateCases
from city_sim.simulation.rules.profile.local_ages import LocalAges
from city_sim.simulation.rules.profile.local_turnover import LocalTurnover
from city_sim.simulation.rules.profile.outside_trade import OutsideTrade
from city_sim.simulation.rules.profile.town_profile import TownProfile
from city_sim.simulation.rules.tourism import Tourism
from city_sim.simulation.rules.trade.company_prices import CompanyPrices
from city_sim.simulation.rules.trade.health_care import HealthCare
from city_sim.simulation.rules.trade.local_suppliers import LocalSuppliers
from city_sim.simulation.rules.work.applicant_screening import ApplicantScreening
from city_sim.simulation.rules.work.ill_health import IllHealth
from city_sim.simulation.rules.work.labour_force_exit import LabourForceExit
from city_sim.simulation.rules.work.out_commuting import OutCommuting
from city_sim.simulation.rules.work.part_time_work import PartTimeWork
from city_sim.simulation.rules.work.personal_pay import PersonalPay
from city_sim.simulation.rules.work.staff_hoarding import StaffHoarding

BUILT_IN_RULES: tuple[type[BuiltInRule], ...] = (
    Crime,
    Tourism,
    HomeTenure,
    ApplicantScreening,
    OutCommuting,
    PartTimeWork,
    PersonalPay,
    LabourForceExit,
    IllHealth,
    LowIncomeAid,
    LocalSuppliers,
    StaffHoarding,
    CountyMigration,
    Climate,
    MeteredBilling,
    HomeTariffDiscount,
    PowerCollections,
    UtilityBooks,
    RateCases,
    EndUses,
    OwnEquipment,
    EquipmentPurchases,
    EquipmentLoans,
    CompanyPurchases,
    EnergyPriceResponse,
    HeatingCutbacks,
    TimeOfUseShifting,
    LineLosses,
    CompanyPrices,
    # These come last, to read the town and its tills as the other rules have left them.
    TownProfile,
    LocalAges,
    LocalTurnover,
    OutsideTrade,
    HealthCare,
    HomeEnergyBurden,
    CarbonByFifth,
    PeaksAndOutages,
)
